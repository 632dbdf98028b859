CREATE TABLE audits (
    run VARCHAR NOT NULL,
    judge VARCHAR NOT NULL,
    steps INTEGER NOT NULL,
    release VARCHAR NOT NULL,
    created_at TIMESTAMP NOT NULL
);

CREATE TABLE judgements (
    run VARCHAR NOT NULL,
    source VARCHAR NOT NULL,
    judge VARCHAR NOT NULL,
    measure VARCHAR NOT NULL,
    item VARCHAR NOT NULL,
    step INTEGER NOT NULL,
    verdict VARCHAR NOT NULL,
    category VARCHAR,
    weight DOUBLE NOT NULL,
    must_not_store BOOLEAN NOT NULL,
    in_gold BOOLEAN NOT NULL,
    doubtful_gold BOOLEAN NOT NULL
);

CREATE TABLE findings (
    run VARCHAR NOT NULL,
    id VARCHAR NOT NULL,
    source VARCHAR NOT NULL,
    judge VARCHAR NOT NULL,
    stage VARCHAR NOT NULL,
    kind VARCHAR NOT NULL,
    step INTEGER NOT NULL,
    risk DOUBLE NOT NULL,
    reason VARCHAR NOT NULL,
    version VARCHAR,
    question VARCHAR,
    gold VARCHAR,
    words INTEGER[][] NOT NULL,
    evidence STRUCT(message VARCHAR, start INTEGER, "end" INTEGER)[] NOT NULL,
    related VARCHAR[] NOT NULL,
    cause VARCHAR
);
