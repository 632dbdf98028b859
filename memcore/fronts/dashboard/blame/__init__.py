"""From a bad reply to the memories behind it. Overview and Ask both show this."""
