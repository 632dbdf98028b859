ALTER TABLE audits ADD COLUMN version VARCHAR DEFAULT '1';

CREATE TABLE judges (
    name VARCHAR NOT NULL,
    version VARCHAR NOT NULL,
    adopted BOOLEAN NOT NULL,
    created_at TIMESTAMP NOT NULL,
    trial JSON NOT NULL,
    calibration JSON NOT NULL
);

CREATE TABLE adapters (
    judge VARCHAR NOT NULL,
    name VARCHAR NOT NULL,
    base VARCHAR NOT NULL,
    labels JSON NOT NULL,
    weights BLOB NOT NULL
);
