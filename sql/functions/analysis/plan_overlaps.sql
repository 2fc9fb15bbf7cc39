CREATE OR REPLACE FUNCTION zoneclf.plan_overlaps(dataset text)
RETURNS TABLE (fid bigint, plan text, other_plan text, newer_plan text, both_in_force boolean, area_m2 float8, geom geometry)
LANGUAGE sql STABLE SET search_path FROM CURRENT SET jit = off
AS $$
    SELECT zoneclf_store.require_dataset($1);

    WITH common AS MATERIALIZED (
        SELECT a.plan_id, b.plan_id AS other_id, ST_Union(zoneclf_store.without_slivers(ST_Intersection(a.geom, b.geom))) AS geom
        FROM zone a, LATERAL (
            SELECT b.dataset, b.plan_id, b.geom FROM zone b WHERE b.geom && a.geom AND NOT b.overlay OFFSET 0  -- leaves the planner no other index
        ) b
        WHERE a.dataset = $1 AND NOT a.overlay AND b.dataset = $1 AND b.plan_id > a.plan_id AND ST_Relate(a.geom, b.geom, '2********')
        GROUP BY a.plan_id, b.plan_id
    )
    SELECT p.id::bigint << 32 | o.id, p.name, o.name,
           CASE WHEN p.valid_from > o.valid_from THEN p.name WHEN o.valid_from > p.valid_from THEN o.name END,
           zoneclf_store.in_force(greatest(p.valid_from, o.valid_from), least(p.valid_to, o.valid_to), current_date),
           zoneclf_store.ground_m2(geom), ST_Multi(geom)
    FROM common JOIN plan p ON p.id = plan_id JOIN plan o ON o.id = other_id
    WHERE geom IS NOT NULL
    ORDER BY p.name, o.name;
$$;

COMMENT ON FUNCTION zoneclf.plan_overlaps IS
'A row for each pair of a dataset''s plans that cover the same ground, with that ground. newer_plan is NULL where dates do not tell.';
