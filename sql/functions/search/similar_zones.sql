-- Runs as the tables' owner, so that a role that may only read the views can call it.
CREATE OR REPLACE FUNCTION zoneclf.similar_zones(
    fid bigint, how_many int DEFAULT 10, dataset text DEFAULT NULL,
    labelled_only boolean DEFAULT false, copies boolean DEFAULT false
) RETURNS TABLE (fid bigint, dataset text, plan text, symbol text, text text, label text, similarity float8)
LANGUAGE sql STABLE SECURITY DEFINER SET search_path FROM CURRENT
AS $$
    SELECT nearest.*
    FROM zone z
    JOIN dataset target ON target.name = coalesce($3, z.dataset),
    zoneclf_store.nearest_zones(zoneclf_store.zone_vector(z, target), target, $2, $4, $5, z.fid) nearest
    WHERE z.fid = $1;
$$;

COMMENT ON FUNCTION zoneclf.similar_zones IS
'The zones whose texts read most like that of zone fid, best first, by cosine similarity. It searches the given dataset, else the zone''s own. One zone stands for each text, unless copies is true. The label is the review, else the source''s.';
