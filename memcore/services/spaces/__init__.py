"""Memory that an agent uses as it goes. Each call is a step of a run, which can be replayed like any other."""
