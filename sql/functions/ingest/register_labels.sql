-- Gives each label the dataset's spelling of it. A new class takes the spelling that comes first in `labels`.
CREATE OR REPLACE FUNCTION zoneclf_store.register_labels(dataset text, labels text[])
RETURNS TABLE (label text, name text)
LANGUAGE sql SET search_path FROM CURRENT
AS $$
    INSERT INTO label_spelling (dataset, key, name)
    SELECT register_labels.dataset, zoneclf_store.label_key(label), btrim(regexp_replace(normalize(label, NFKC), '\s+', ' ', 'g'))
    FROM unnest(labels) WITH ORDINALITY AS given (label, position)
    WHERE zoneclf_store.label_key(label) IS NOT NULL
    ORDER BY position
    ON CONFLICT DO NOTHING;

    SELECT DISTINCT given.label, s.name
    FROM unnest(labels) AS given (label)
    JOIN label_spelling s ON s.dataset = register_labels.dataset AND s.key = zoneclf_store.label_key(given.label);
$$;
