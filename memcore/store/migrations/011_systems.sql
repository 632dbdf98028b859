ALTER TABLE calls ADD COLUMN response VARCHAR;

CREATE TABLE arms (
    run VARCHAR NOT NULL,
    source VARCHAR NOT NULL,
    label VARCHAR NOT NULL,
    position INTEGER
);

CREATE TABLE repaired (
    run VARCHAR NOT NULL,
    version VARCHAR NOT NULL,
    system VARCHAR NOT NULL,
    foreign_id VARCHAR NOT NULL,
    was VARCHAR NOT NULL,
    text VARCHAR,
    started_at TIMESTAMP NOT NULL,
    applied_at TIMESTAMP
);
