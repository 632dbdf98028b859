"""The fields for a run's settings."""

import streamlit as st

from memcore.fronts.dashboard import llm_form, system_form
from memcore.inference.llm import prompts
from memcore.inference.llm.prompts import PIPELINE_TASKS
from memcore.model.run import AT_THE_ENDPOINT, BUDGET_RANGE, LLM_STAGES, Settings

BUDGET = "Token budget for an answer"
GATE_HELP = "Each fact is scored for being worth remembering. A higher gate stores less."
SYNTHESIS_HELP = "Synthesis: similar facts become one, and a newer fact replaces an outdated one."
PLANNING_HELP = "Planning: the kind of question, and its names and dates, decide how memory is searched."


def for_a_new_run() -> Settings | None:
    """Draws the choice of a memory system, and the fields that apply to it."""
    if not (system := system_form.pick()):
        return fields(Settings())
    llm_form.for_a_system()
    settings = Settings(system=system)
    return settings if "answer" in system_form.methods(system) else for_our_reader(settings)


def for_our_reader(base: Settings) -> Settings:
    """The one setting that applies to another system, if that only searches."""
    hint = "The system only searches, so MemLens answers from its results. An answer may read this much of them."
    return base.model_copy(update={"budget": st.number_input(BUDGET, *BUDGET_RANGE, base.budget, 50, help=hint)})


def fields(base: Settings) -> Settings | None:
    """Draws the fields, starting from `base`. Returns None while the large model has no name."""
    left, right = st.columns(2, gap="medium")
    gate = left.slider("Gate: lowest score kept", 0.0, 1.0, base.gate, 0.05, help=GATE_HELP)
    budget = right.number_input(BUDGET, *BUDGET_RANGE, base.budget, 50, help="How much of memory an answer may read.")
    left, right = st.columns(2, gap="medium")
    synthesis = left.toggle("Merge and replace facts", base.synthesis, help=SYNTHESIS_HELP)
    planning = right.toggle("Plan each search", base.planning, help=PLANNING_HELP)
    chosen = dict(base) | {"gate": gate, "budget": budget, "synthesis": synthesis, "planning": planning}
    chosen |= _consolidation(base)
    engines = ["Local", "Large model"]
    if st.segmented_control("Engine", engines, default=engines[base.uses_endpoint], required=True) == "Local":
        embedder = Settings().embedder if base.embedder.startswith(AT_THE_ENDPOINT) else base.embedder
        return Settings(**chosen | {"llm": (), "model": None, "fallback": False, "prompts": {}, "embedder": embedder})
    large = _large_model(base)
    return Settings(**chosen | large) if large["model"] else None


def _consolidation(base: Settings) -> dict[str, object]:
    if not st.toggle(
        "Consolidate between sessions", base.consolidation, help="Merge similar units, and prune faded ones."
    ):
        return {"consolidation": False}
    with st.container(horizontal=True):
        return {
            "consolidation": True,
            "half_life": st.number_input(
                "Half-life, in days",
                1,
                36_500,
                base.half_life,
                30,
                help="An unused unit loses half its importance in this time.",
            ),
            "prune_below": st.number_input(
                "Prune below",
                0.0,
                1.0,
                base.prune_below,
                0.01,
                help="A unit whose importance fades below this is removed.",
            ),
            "max_units": st.number_input("Maximum units", 1, value=base.max_units, step=100, placeholder="Any"),
        }


def _large_model(base: Settings) -> dict[str, object]:
    stages = st.pills(
        "For these stages",
        LLM_STAGES,
        selection_mode="multi",
        default=base.llm or LLM_STAGES,
        format_func=str.capitalize,
    )
    fallback = st.toggle("Fall back to the local engine on failure", base.fallback)
    is_remote = base.embedder.startswith(AT_THE_ENDPOINT)
    before = base.embedder.removeprefix(AT_THE_ENDPOINT) if is_remote else ""
    embedder = st.text_input("Embedding model at the endpoint", before, placeholder="None: embed locally").strip()
    model = llm_form.model(default=base.model)
    with st.expander("Prompts"):
        texts = {}
        for task, tab in zip(PIPELINE_TASKS, st.tabs([task.capitalize() for task in PIPELINE_TASKS]), strict=True):
            texts[task] = tab.text_area(
                task, base.prompts.get(task, prompts.ALL[task]), 220, label_visibility="collapsed"
            )
    texts = base.prompts | texts
    return {
        "llm": tuple(stages),
        "model": model,
        "fallback": fallback,
        "embedder": AT_THE_ENDPOINT + embedder if embedder else (Settings() if is_remote else base).embedder,
        "prompts": {task: text for task, text in texts.items() if text.strip() and text != prompts.ALL.get(task)},
    }
