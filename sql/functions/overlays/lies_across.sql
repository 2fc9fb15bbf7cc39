-- If a zone lies wholly on others and runs across their boundaries, as an overlay does, a zone of each; else NULL.
-- Base zones fit together, so the two that lie most beneath it must not themselves overlap.
CREATE OR REPLACE FUNCTION zoneclf_store.lies_across(z zoneclf_store.zone, ignored uuid[]) RETURNS bigint[]
LANGUAGE sql STABLE
RETURN (
    SELECT fids FROM zoneclf_store.ground_beneath(z, ignored)
    WHERE CASE WHEN covered >= 0.9 AND commonest <= 0.9 * covered THEN (
        SELECT ST_Area(ST_Intersection(a.geom, b.geom)) < 0.02 * least(ST_Area(a.geom), ST_Area(b.geom))
        FROM zoneclf_store.zone a, zoneclf_store.zone b WHERE a.fid = fids[1] AND b.fid = fids[2]
    ) END
);
