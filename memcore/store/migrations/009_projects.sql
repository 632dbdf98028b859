ALTER TABLE runs ADD COLUMN project VARCHAR DEFAULT 'default';
ALTER TABLE messages ADD COLUMN tags JSON;
ALTER TABLE questions ADD COLUMN tags JSON;
ALTER TABLE findings ADD COLUMN other_run VARCHAR;
ALTER TABLE findings ADD COLUMN other_step INTEGER;
ALTER TABLE queues ADD COLUMN scope JSON;
ALTER TABLE queued ADD COLUMN run VARCHAR;
UPDATE queued SET run = queues.run FROM queues WHERE queue = id;

-- These repeat what `events` and `fact` say, so that a page about 10,000 users need parse no JSON.
ALTER TABLE runs ADD COLUMN failures INTEGER DEFAULT 0;
UPDATE runs SET failures = (
    SELECT count(DISTINCT step) FROM events WHERE run = runs.id AND type = 'failed' AND (body ->> 'recovery') IS NULL
);
ALTER TABLE versions ADD COLUMN text VARCHAR;
ALTER TABLE versions ADD COLUMN foreign_id VARCHAR;
ALTER TABLE versions ADD COLUMN said_on DATE;
ALTER TABLE versions ADD COLUMN tags JSON;
UPDATE versions SET text = fact ->> 'text', foreign_id = fact ->> 'foreign_id', said_on = (fact ->> 'said_on')::DATE;

CREATE TABLE logged (
    run VARCHAR NOT NULL,
    step INTEGER NOT NULL,
    digests VARCHAR[] NOT NULL
);

CREATE TABLE jobs (
    id VARCHAR NOT NULL,
    work JSON NOT NULL,
    created_at TIMESTAMP NOT NULL
);

CREATE VIEW users AS
SELECT r.project, c.id AS name, r.id AS run
FROM runs r JOIN conversations c ON c.key = r.conversation
WHERE r.fork IS NULL
QUALIFY row_number() OVER (PARTITION BY r.project, c.id ORDER BY r.created_at DESC, r.id DESC) = 1;

CREATE OR REPLACE VIEW units AS
SELECT
    v.run,
    c.id AS conversation,
    v.unit,
    v.id AS version,
    v.text,
    coalesce(e.status, 'live') AS status,
    v.fact ->> 'speaker' AS speaker,
    v.step AS from_step,
    e.step AS until_step,
    coalesce((v.fact ->> '$.period.start')::DATE, v.said_on) AS valid_from,
    e.valid_until,
    coalesce(e.never_true, false) AS never_true,
    v.parents,
    e.successor,
    r.project,
    v.foreign_id,
    v.tags
FROM versions v
JOIN runs r ON r.id = v.run
JOIN conversations c ON c.key = r.conversation
LEFT JOIN endings e ON e.run = v.run AND e.version = v.id;
