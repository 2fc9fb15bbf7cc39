CREATE OR REPLACE FUNCTION zoneclf.reasons(fid bigint, how_many int DEFAULT 5)
RETURNS TABLE (reason text, class text, score float8, other_fid bigint, symbol text, text text)
LANGUAGE plpgsql STABLE SET search_path FROM CURRENT
AS $$
#variable_conflict use_column
DECLARE
    chosen zone := (SELECT z FROM zone z WHERE z.fid = $1);
BEGIN
    IF chosen.fid IS NULL THEN
        RAISE invalid_parameter_value USING MESSAGE = format('There is no zone with fid %s.', $1);
    END IF;
    RETURN QUERY
    SELECT CASE WHEN p.class = z.predicted THEN 'predicted' ELSE 'runner-up' END, p.class, p.probability::float8, NULL::bigint, z.symbol, z.text
    FROM zoneclf_store.classified_zone z JOIN zoneclf.zone_probabilities p USING (fid)
    WHERE fid = $1 AND p.class IN (z.predicted, z.runner_up)
    ORDER BY p.class = z.predicted DESC;

    RETURN QUERY
    SELECT 'evidence', z.predicted, NULL::float8, NULL::bigint, z.symbol, z.evidence
    FROM zoneclf_store.classified_zone z WHERE z.fid = $1 AND z.evidence IS NOT NULL;

    -- Texts are compared as the model read them, in the zone's own dataset and in the one that taught the model.
    RETURN QUERY
    SELECT 'similar zone', near.label, near.similarity, near.fid, near.symbol, near.text
    FROM zoneclf_store.classified_zone z
    JOIN model m ON m.id = z.model_id
    JOIN dataset d ON d.name IN (z.dataset, m.dataset),
    jsonb_populate_record(d, jsonb_build_object('encoder_id', m.encoder_id, 'words', m.words)) target,
    zoneclf_store.nearest_zones(zoneclf_store.zone_vector(chosen, target), target, how_many, true, false, $1) near
    WHERE z.fid = $1
    ORDER BY near.similarity DESC, near.fid LIMIT how_many;

    RETURN QUERY
    SELECT 'neighbour', z.final_class, n.weight, z.fid, z.symbol, z.text
    FROM zoneclf.zone_neighbours n JOIN zoneclf_store.classified_zone z ON z.fid = n.neighbour_fid
    WHERE n.zone_fid = $1
    ORDER BY n.weight DESC, z.fid;
END $$;

COMMENT ON FUNCTION zoneclf.reasons IS
'What speaks for a zone''s prediction. The row ''evidence'' has the words, symbol or neighbours that decided as its text. '
'The score is the probability of the predicted class and of the runner-up, '
'the cosine similarity of each of the how_many most similar labelled zones, and the weight of each neighbour.';
