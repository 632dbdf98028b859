-- "Ana" and " ana" are one reviewer.
CREATE OR REPLACE VIEW current_labels AS
SELECT * FROM labels
QUALIFY row_number() OVER (
    PARTITION BY
        item,
        replace(replace(lower(nfc_normalize(trim(regexp_replace(author, '[\s\pZ]+', ' ', 'g')))), 'ß', 'ss'), 'ς', 'σ'),
        decision
    ORDER BY created_at DESC, id DESC
) = 1
    AND verdict <> 'withdrawn';
