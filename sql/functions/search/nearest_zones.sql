-- The zones of a dataset whose texts lie nearest to a unit vector of the dataset's encoder.
CREATE OR REPLACE FUNCTION zoneclf_store.nearest_zones(
    query vector, target zoneclf_store.dataset, how_many int, labelled_only boolean, copies boolean, except_fid bigint
) RETURNS TABLE (fid bigint, dataset text, plan text, symbol text, text text, label text, similarity float8)
LANGUAGE plpgsql STABLE SET search_path FROM CURRENT
SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off  -- a text may have 100,000 zones, of which few are read
SET plan_cache_mode = force_custom_plan
AS $$
#variable_conflict use_column
DECLARE
    wanted int := 2 * how_many + 80;  -- the surplus makes up for an approximate index
    cuts uuid[];
BEGIN
    IF how_many IS NULL OR how_many < 0 THEN
        RAISE 'how_many is %. Pass the number of zones to list.', how_many;
    END IF;
    IF query IS NULL THEN
        RETURN;
    END IF;
    cuts := zoneclf_store.indexed_cuts(query, target, wanted, labelled_only, except_fid);
    IF cardinality(cuts) < wanted THEN  -- the dataset has few texts, or few near the query: compare with them all
        cuts := ARRAY(
            SELECT DISTINCT cut_hash
            FROM (
                SELECT DISTINCT text_hash FROM zone
                WHERE dataset = target.name
                  AND (NOT labelled_only OR known_label IS NOT NULL)
            ) texts
            JOIN text_cut USING (text_hash)
            WHERE words = target.words
        );
    END IF;
    RETURN QUERY
    SELECT z.fid, z.dataset, z.plan, z.symbol, zoneclf_store.zone_text(map_text, supplied_text),
           known_label, best.similarity
    FROM (
        SELECT found.fid, ranked.similarity
        FROM (
            SELECT cut_hash, 1 - (vector <=> query) AS similarity
            FROM embedding WHERE encoder_id = target.encoder_id AND cut_hash = ANY (cuts)
            ORDER BY similarity DESC, cut_hash
        ) ranked, LATERAL (
            SELECT fid FROM text_cut cut, LATERAL (
                SELECT * FROM zoneclf_store.zones_with_text(target.name, cut.text_hash, labelled_only, except_fid) AS fid
                LIMIT how_many
            ) zone
            WHERE (cut.cut_hash, cut.words) = (ranked.cut_hash, target.words)
            LIMIT CASE WHEN copies THEN how_many ELSE 1 END
        ) found
        ORDER BY ranked.similarity DESC
        LIMIT how_many
    ) best
    JOIN zone z USING (fid)
    ORDER BY best.similarity DESC, z.fid;
END $$;
