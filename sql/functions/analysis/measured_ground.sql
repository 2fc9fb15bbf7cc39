-- The square metres that each zone has in a dataset or region, or inside each of `polygons`, numbered from 1 as `feature`.
CREATE OR REPLACE FUNCTION zoneclf_store.measured_ground(dataset text, region text, polygons geometry[], on_day date)
RETURNS TABLE (feature int, fid bigint, contested boolean, area_m2 float8)
LANGUAGE plpgsql STABLE SET search_path FROM CURRENT SET plan_cache_mode = force_custom_plan SET jit = off
AS $$
#variable_conflict use_column
BEGIN
    PERFORM zoneclf_store.require_dataset($1, $2);
    IF polygons IS NULL THEN
        RETURN QUERY
        SELECT NULL::int, fid, contested, area_m2
        FROM zoneclf_store.zone_ground($1, ARRAY(SELECT fid FROM zone WHERE dataset = $1 AND region = coalesce($2, region)), on_day);
        RETURN;
    END IF;
    RETURN QUERY
    WITH outline AS MATERIALIZED (  -- in small parts, so that the cost of a cut does not grow with the polygon
        SELECT number::int AS feature, ST_Subdivide(zoneclf_store.as_stored(polygon), 512) AS shape
        FROM unnest(polygons) WITH ORDINALITY AS given (polygon, number)
    ), touched AS MATERIALIZED (
        SELECT z.fid, array_agg(feature) AS features, array_agg(shape) AS shapes
        FROM outline, LATERAL (SELECT fid, dataset, region FROM zone WHERE geom && shape OFFSET 0) z
        WHERE z.dataset = $1 AND z.region = coalesce($2, z.region)
        GROUP BY z.fid
    ), ground AS MATERIALIZED (
        SELECT fid, contested, area_m2, coalesce(g.geom, (SELECT geom FROM zone z WHERE z.fid = g.fid)) AS geom, features, shapes
        FROM zoneclf_store.zone_ground($1, ARRAY(SELECT fid FROM touched), on_day) g FULL JOIN touched USING (fid)
    )
    SELECT cut.feature, fid, contested, area_m2 * cut.inside_m2 / whole_m2
    FROM ground, nullif(zoneclf_store.ground_m2(geom), 0) AS whole_m2, LATERAL (
        SELECT feature, sum(zoneclf_store.ground_m2(
                   CASE WHEN ST_Covers(tile, shape) THEN shape ELSE ST_Intersection(tile, shape) END
               )) AS inside_m2
        FROM ST_Subdivide(geom, 512) AS tile, unnest(features, shapes) AS near (feature, shape)
        WHERE tile && shape AND ST_Intersects(tile, shape)
        GROUP BY feature
    ) cut
    WHERE area_m2 IS NOT NULL;
END $$;
