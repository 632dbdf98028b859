CREATE TABLE spaces (
    name VARCHAR NOT NULL,
    run VARCHAR NOT NULL,
    erasures INTEGER NOT NULL,
    session INTEGER NOT NULL,
    in_session BOOLEAN NOT NULL
);
