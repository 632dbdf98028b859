ALTER TABLE judgements ADD COLUMN risk DOUBLE;

CREATE TABLE labels (
    id VARCHAR NOT NULL,
    item VARCHAR NOT NULL,
    kind VARCHAR NOT NULL,
    author VARCHAR NOT NULL,
    created_at TIMESTAMP NOT NULL,
    verdict VARCHAR NOT NULL,
    fault VARCHAR,
    words INTEGER[][] NOT NULL,
    evidence STRUCT(message VARCHAR, start INTEGER, "end" INTEGER)[] NOT NULL,
    correction VARCHAR NOT NULL,
    note VARCHAR NOT NULL,
    tags VARCHAR[] NOT NULL,
    decision BOOLEAN NOT NULL,
    conversation VARCHAR NOT NULL,
    run VARCHAR NOT NULL,
    ref VARCHAR NOT NULL,
    text VARCHAR NOT NULL
);

CREATE TABLE queues (
    id VARCHAR NOT NULL,
    run VARCHAR NOT NULL,
    name VARCHAR NOT NULL,
    by_findings BOOLEAN NOT NULL,
    population INTEGER NOT NULL,
    sampling JSON NOT NULL,
    author VARCHAR NOT NULL,
    created_at TIMESTAMP NOT NULL
);

CREATE TABLE queued (
    queue VARCHAR NOT NULL,
    position INTEGER NOT NULL,
    item VARCHAR NOT NULL
);

CREATE VIEW current_labels AS
SELECT * FROM labels
QUALIFY row_number() OVER (PARTITION BY item, author, decision ORDER BY created_at DESC, id DESC) = 1
    AND verdict <> 'withdrawn';

-- Stored labels point to these keys, so what goes into a key must never change.
CREATE VIEW items AS
WITH parts AS (
    SELECT
        r.id AS run, 'message' AS kind, m.id AS ref, m.step, m.text, '' AS before,
        coalesce(made.texts, '') AS detail,
        md5_number_lower(json_array(m.id, m.speaker, m.role, m.text, epoch_ms(m.said_at))::VARCHAR) AS said
    FROM runs r
    JOIN messages m ON m.conversation = r.conversation AND m.step <= r.steps
    LEFT JOIN (
        SELECT run, step, string_agg(fact ->> 'text', chr(10) ORDER BY position) AS texts FROM versions GROUP BY ALL
    ) made ON made.run = r.id AND made.step = m.step
    UNION ALL
    SELECT
        run, 'unit', id, step, fact ->> 'text', '',
        array_to_string((fact ->> '$.sources[*].message') || (fact ->> '$.sources[*].start'), ' '), 0
    FROM versions WHERE len(parents) < 2
    UNION ALL
    SELECT e.run, 'update', e.body ->> 'version', e.step, new.fact ->> 'text', old.fact ->> 'text', e.type, 0
    FROM events e
    JOIN versions old ON old.run = e.run AND old.id = coalesce(e.body ->> 'stored', e.body ->> 'old', e.body ->> '$.parts[0]')
    JOIN versions new ON new.run = e.run AND new.id = coalesce(e.body ->> 'new', e.body ->> 'version')
    WHERE e.type IN ('merged', 'superseded', 'combined')
    UNION ALL
    SELECT
        run, 'answer', question, step, body ->> 'text', body ->> 'question',
        if((body ->> 'text') = '', body ->> 'context', ''), 0  -- a search with no answer is its results
    FROM retrievals
    UNION ALL
    SELECT r.id, 'gold', q.id, q.step, coalesce(g.answer, ''), q.text, '', 0
    FROM runs r
    JOIN questions q ON q.conversation = r.conversation AND q.step <= r.steps
    JOIN gold_answers g ON g.conversation = r.conversation AND g.question = q.id
)
SELECT run, kind || '-' || md5(json_array(dialogue::VARCHAR, before, text, detail)::VARCHAR)[:20] AS key,
       kind, ref, step, text, before
FROM (SELECT *, bit_xor(said::UBIGINT) OVER (PARTITION BY run ORDER BY step) AS dialogue FROM parts);
