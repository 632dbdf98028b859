CREATE TABLE meanings (
    run VARCHAR NOT NULL,
    judge VARCHAR NOT NULL,
    finding VARCHAR NOT NULL,
    embedder VARCHAR NOT NULL,
    vector BLOB NOT NULL
);
