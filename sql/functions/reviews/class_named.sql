-- The dataset's spelling of a class, or "can't tell". A typing error must not become a new class, so anything else is refused.
CREATE OR REPLACE FUNCTION zoneclf_store.class_named(dataset text, label text, place text DEFAULT NULL) RETURNS text
LANGUAGE plpgsql STABLE SET search_path FROM CURRENT
AS $$
DECLARE
    names text[] := coalesce(
        (SELECT array_agg(name ORDER BY position) FROM class c WHERE c.dataset = class_named.dataset),
        (SELECT array_agg(name ORDER BY name) FROM label_spelling s WHERE s.dataset = class_named.dataset)
    );
    found text := (SELECT min(name) FROM unnest(names) name WHERE zoneclf_store.label_key(name) = zoneclf_store.label_key(label));
BEGIN
    IF found IS NULL AND zoneclf_store.label_key(label) ~ '^(can(no|[''’`]?)ttell|\?)$' THEN
        RETURN 'can''t tell';
    ELSIF found IS NULL THEN
        RAISE invalid_parameter_value USING MESSAGE = format(
            '%s%L is not a class of the dataset %s. %s', place || ': ', label, dataset,
            coalesce('Its classes are: ' || array_to_string(names, ', ') || '.', 'It has none yet: run zoneclf predict first.')
        );
    END IF;
    RETURN found;
END $$;
