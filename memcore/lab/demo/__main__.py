"""Records both runs of the demo, with the real pipeline and the real audit."""

from memcore.analysis.audit.auditor import audit
from memcore.lab.demo import CLEAN, FAULTY
from memcore.model.snapshot import Snapshot

for demo in (CLEAN, FAULTY):
    steps = list(demo.fresh_steps())
    lines = [record.model_dump_json() for record in (*steps, audit(Snapshot.of(demo.story(), steps)))]
    demo.recording.write_text("\n".join(lines) + "\n", encoding="utf-8")
