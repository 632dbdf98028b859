CREATE TABLE kept_questions (
    root VARCHAR NOT NULL,
    id VARCHAR NOT NULL,
    step INTEGER NOT NULL,
    text VARCHAR NOT NULL,
    expected VARCHAR NOT NULL,
    kept_at TIMESTAMP NOT NULL
);
