-- There are no keys or indexes: DuckDB's slow bulk writes, and the writer checks what they would.

CREATE TABLE conversations (
    key VARCHAR NOT NULL,
    id VARCHAR NOT NULL,
    format VARCHAR NOT NULL
);

CREATE TABLE messages (
    conversation VARCHAR NOT NULL,
    step INTEGER NOT NULL,
    id VARCHAR NOT NULL,
    session VARCHAR NOT NULL,
    said_at TIMESTAMP,
    utc_offset_seconds INTEGER,
    speaker VARCHAR NOT NULL,
    role VARCHAR NOT NULL,
    text VARCHAR NOT NULL,
    tokens INTEGER NOT NULL
);

CREATE TABLE questions (
    conversation VARCHAR NOT NULL,
    step INTEGER NOT NULL,
    id VARCHAR NOT NULL,
    after VARCHAR NOT NULL,
    text VARCHAR NOT NULL
);

CREATE TABLE gold_answers (
    conversation VARCHAR NOT NULL,
    question VARCHAR NOT NULL,
    answer VARCHAR,
    evidence VARCHAR[] NOT NULL,
    memories VARCHAR[] NOT NULL,
    category VARCHAR
);

CREATE TABLE gold_memories (
    conversation VARCHAR NOT NULL,
    text VARCHAR NOT NULL,
    session VARCHAR,
    replaces VARCHAR[] NOT NULL,
    must_not_store BOOLEAN NOT NULL,
    category VARCHAR,
    importance DOUBLE
);

CREATE TABLE runs (
    id VARCHAR NOT NULL,
    conversation VARCHAR NOT NULL,
    settings JSON NOT NULL,
    release VARCHAR NOT NULL,
    created_at TIMESTAMP NOT NULL,
    steps INTEGER NOT NULL,
    total_steps INTEGER NOT NULL
);

CREATE TABLE events (
    run VARCHAR NOT NULL,
    step INTEGER NOT NULL,
    position INTEGER NOT NULL,
    type VARCHAR NOT NULL,
    body JSON NOT NULL
);

CREATE TABLE versions (
    run VARCHAR NOT NULL,
    step INTEGER NOT NULL,
    position INTEGER NOT NULL,
    id VARCHAR NOT NULL,
    unit VARCHAR NOT NULL,
    number INTEGER NOT NULL,
    parents VARCHAR[] NOT NULL,
    fact JSON NOT NULL,
    tokens INTEGER NOT NULL,
    embedding BLOB NOT NULL
);

CREATE TABLE endings (
    run VARCHAR NOT NULL,
    step INTEGER NOT NULL,
    version VARCHAR NOT NULL,
    status VARCHAR NOT NULL,
    successor VARCHAR,
    valid_until DATE,
    never_true BOOLEAN NOT NULL
);

CREATE TABLE retrievals (
    run VARCHAR NOT NULL,
    step INTEGER NOT NULL,
    question VARCHAR NOT NULL,
    body JSON NOT NULL
);

CREATE VIEW units AS
SELECT
    v.run,
    c.id AS conversation,
    v.unit,
    v.id AS version,
    v.fact ->> 'text' AS text,
    coalesce(e.status, 'live') AS status,
    v.fact ->> 'speaker' AS speaker,
    v.step AS from_step,
    e.step AS until_step,
    coalesce(v.fact ->> '$.period.start', v.fact ->> 'said_on')::DATE AS valid_from,
    e.valid_until,
    coalesce(e.never_true, false) AS never_true,
    v.parents,
    e.successor
FROM versions v
JOIN runs r ON r.id = v.run
JOIN conversations c ON c.key = r.conversation
LEFT JOIN endings e ON e.run = v.run AND e.version = v.id;

CREATE VIEW sources AS
SELECT
    s.run,
    s.version,
    m.id AS message,
    m.step,
    m.speaker,
    m.text[s.span.start + 1 : s.span."end"] AS words
FROM (
    SELECT
        run,
        id AS version,
        unnest(from_json(fact -> 'sources', '[{"message": "VARCHAR", "start": "INTEGER", "end": "INTEGER"}]')) AS span
    FROM versions
) s
JOIN runs r ON r.id = s.run
JOIN messages m ON m.conversation = r.conversation AND m.id = s.span.message;

CREATE VIEW answers AS
SELECT
    a.run,
    c.id AS conversation,
    a.step,
    a.question AS question_id,
    a.body ->> 'question' AS question,
    a.body ->> 'text' AS answer,
    (a.body -> 'abstained')::BOOLEAN AS abstained,
    g.answer AS gold,
    a.body ->> '$.plan.intent' AS intent,
    (a.body -> 'cited')::VARCHAR[] AS cited,
    a.body ->> 'context' AS context
FROM retrievals a
JOIN runs r ON r.id = a.run
JOIN conversations c ON c.key = r.conversation
LEFT JOIN gold_answers g ON g.conversation = r.conversation AND g.question = a.question;

CREATE VIEW candidates AS
SELECT
    run,
    step,
    c ->> 'version' AS version,
    (c -> 'round')::INTEGER AS round,
    (c -> '$.hits.dense.rank')::INTEGER AS dense_rank,
    (c -> '$.hits.sparse.rank')::INTEGER AS sparse_rank,
    (c -> '$.hits.symbolic.rank')::INTEGER AS symbolic_rank,
    (c -> '$.fused.rank')::INTEGER AS fused_rank,
    (c -> '$.reranked.rank')::INTEGER AS reranked_rank,
    c ->> 'fate' AS fate
FROM (SELECT run, step, unnest(body -> '$.candidates[*]') AS c FROM retrievals);
