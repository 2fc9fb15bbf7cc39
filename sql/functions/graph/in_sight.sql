-- Whether the ground is unzoned for some metres straight out from a point on the segment P-Q, given as a fraction of it.
-- The tolerance, or 5 cm, is left out at each end, where the two zones that face each other lie.
CREATE OR REPLACE FUNCTION zoneclf_store.in_sight(
    dataset text, px float8, py float8, qx float8, qy float8, fraction float8, distance_m float8, tolerance_m float8
) RETURNS boolean
LANGUAGE plpgsql STABLE SET search_path FROM CURRENT SET enable_seqscan = off SET plan_cache_mode = force_generic_plan
AS $$
DECLARE
    x float8 := px + (qx - px) * fraction;
    y float8 := py + (qy - py) * fraction;
    east float8 := zoneclf_store.metres_east(y);
    north float8 := zoneclf_store.metres_north(y);
    heading float8 := atan2((qy - py) * north, (qx - px) * east);
    dx float8 := sin(heading) / east;
    dy float8 := -cos(heading) / north;
    margin_m float8 := least(greatest(tolerance_m, 0.05), distance_m / 3);
    sight geometry := ST_MakeLine(ST_Point(x + dx * margin_m, y + dy * margin_m, 4326),
                                  ST_Point(x + dx * (distance_m - margin_m), y + dy * (distance_m - margin_m), 4326));
BEGIN
    RETURN NOT EXISTS (
        SELECT FROM (SELECT z.dataset, z.geom FROM zone z WHERE z.geom && sight OFFSET 0) z
        WHERE z.dataset = in_sight.dataset AND ST_Intersects(z.geom, sight)
    );
END $$;
