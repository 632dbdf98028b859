"""Example queries for users to start from."""

from memcore.model.findings import LOCAL_JUDGE
from memcore.model.kinds import KINDS

_NOTES = ", ".join(f"'{kind}'" for kind, about in KINDS.items() if about.severity == "note")
_ERRORS = f"""\
source = 'check' AND judge = '{LOCAL_JUDGE}'  -- never add up two sources or two judges
  AND kind NOT IN ({_NOTES})  -- notes are not errors"""

EXAMPLES = {
    "What changed, and to what": """\
SELECT old.run, old.version, old.text AS was, new.text AS now, old.valid_until
FROM units old JOIN units new ON new.run = old.run AND new.version = old.successor
WHERE old.status = 'superseded'""",
    "Live memories that mention a word": """\
SELECT run, version, text, from_step AS step
FROM units
WHERE status = 'live' AND text ILIKE '%work%'""",
    "The words behind each memory": """\
SELECT run, version, text, sources.speaker, words, step
FROM units JOIN sources USING (run, version)
ORDER BY run, step""",
    "Findings by kind": f"""\
SELECT kind, count(*) AS findings
FROM findings
WHERE {_ERRORS}
GROUP BY kind ORDER BY findings DESC""",
    "The riskiest memories that are still live": f"""\
SELECT run, version, text, kind, risk, reason
FROM findings JOIN units USING (run, version)
WHERE status = 'live' AND question IS NULL
  AND {_ERRORS}
ORDER BY risk DESC""",
    "Why answers went wrong": f"""\
SELECT cause, count(*) AS answers
FROM findings
WHERE source = 'gold' AND judge = '{LOCAL_JUDGE}' AND cause IS NOT NULL
GROUP BY cause ORDER BY answers DESC""",
    "Abstentions, beside the right answer": """\
SELECT run, step, question, gold
FROM answers
WHERE abstained""",
    "The memories that answers cite most": """\
SELECT run, version, text, count(*) AS answers
FROM (SELECT run, unnest(cited) AS version FROM answers) JOIN units USING (run, version)
GROUP BY ALL ORDER BY answers DESC""",
    "Why words were dropped": """\
SELECT body ->> 'reason' AS reason, count(*) AS drops
FROM events
WHERE type = 'dropped'
GROUP BY reason ORDER BY drops DESC""",
    "What each task of the large model cost": """\
SELECT task, sum(prompt_tokens + reply_tokens) AS tokens, count(*) AS calls, count(failure) AS failed, sum(cost) AS cost
FROM calls
WHERE NOT cached
GROUP BY task ORDER BY tokens DESC""",
}
