-- A zone's vector, to compare with those of a dataset. NULL if the zone has no text.
CREATE OR REPLACE FUNCTION zoneclf_store.zone_vector(source zoneclf_store.zone, target zoneclf_store.dataset) RETURNS vector
LANGUAGE plpgsql STABLE SET search_path FROM CURRENT
AS $$
DECLARE
    stored vector := (
        SELECT vector FROM text_cut JOIN embedding USING (cut_hash)
        WHERE text_hash = source.text_hash AND encoder_id = target.encoder_id
        ORDER BY abs(words - target.words), words LIMIT 1
    );
BEGIN
    IF stored IS NULL AND zoneclf_store.first_words(zoneclf_store.zone_text(source.map_text, source.supplied_text), 1) IS NOT NULL THEN
        RAISE 'Zone % has no vector from the encoder of dataset %.', source.fid, target.name
        USING HINT = 'Run zoneclf embed on the zone''s dataset and on the one searched, with one --encoder and --long-text.';
    END IF;
    RETURN stored;
END $$;
