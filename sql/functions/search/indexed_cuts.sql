-- The word cuts in a dataset that the HNSW index finds nearest to a vector.
-- The index serves all datasets, and its scan has a bound, so this may give fewer than there are.
CREATE OR REPLACE FUNCTION zoneclf_store.indexed_cuts(
    query vector, target zoneclf_store.dataset, how_many int, labelled_only boolean, except_fid bigint
) RETURNS uuid[]
LANGUAGE plpgsql STABLE SET search_path FROM CURRENT
SET enable_sort = off SET enable_seqscan = off SET enable_bitmapscan = off  -- the planner cannot foresee the filter
AS $$
DECLARE
    cuts uuid[];
    iterates boolean := (SELECT extversion NOT LIKE '0.7.%' FROM pg_extension WHERE extname = 'vector');  -- from 0.8 on
    usual_scan text := current_setting('hnsw.iterative_scan', true);
    usual_bound text := current_setting('hnsw.max_scan_tuples', true);
BEGIN
    -- Only a superuser may name a setting of an extension that is not loaded yet in a SET clause.
    PERFORM set_config('hnsw.iterative_scan', 'relaxed_order', true), set_config('hnsw.max_scan_tuples', (30 * how_many)::text, true) WHERE iterates;
    EXECUTE format(
        $query$ SELECT ARRAY(
            SELECT cut_hash FROM embedding e, LATERAL (
                SELECT FROM text_cut cut, LATERAL (
                    SELECT FROM zoneclf_store.zones_with_text($3, cut.text_hash, $5, $6) LIMIT 1
                ) zone
                WHERE (cut.cut_hash, cut.words) = (e.cut_hash, $4) LIMIT 1
            ) in_use
            WHERE encoder_id = $2
            ORDER BY %s <=> %s LIMIT $7
        ) $query$,
        zoneclf_store.index_key('vector', vector_dims(query)), zoneclf_store.index_key('$1', vector_dims(query))
    ) INTO cuts USING query, target.encoder_id, target.name, target.words, labelled_only, except_fid, how_many;
    PERFORM set_config('hnsw.iterative_scan', usual_scan, true), set_config('hnsw.max_scan_tuples', usual_bound, true) WHERE iterates;
    RETURN cuts;
END $$;
