-- 1 - short side / long side of the smallest rectangle around a geometry: 0 for a square or a point, 1 for a straight line.
-- Finding the rectangle sorts the vertices, so those that move the outline by under 0.002% of its size are dropped first.
CREATE OR REPLACE FUNCTION zoneclf_store.elongation(geom geometry) RETURNS float8
LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE SET search_path FROM CURRENT
AS $$
DECLARE
    extent box := geom::box;
    middle point := center(extent);
    east float8 := zoneclf_store.metres_east(middle[1]);
    north float8 := zoneclf_store.metres_north(middle[1]);
    size_m float8 := width(extent) * east + height(extent) * north;
    flat geometry := ST_TransScale(geom, -middle[0], -middle[1], east, north);
    rectangle geometry := ST_OrientedEnvelope(ST_Simplify(flat, 2e-5 * size_m, true));
    ring geometry := ST_ExteriorRing(rectangle);
    one float8 := ST_Distance(ST_PointN(ring, 1), ST_PointN(ring, 2));
    other float8 := ST_Distance(ST_PointN(ring, 2), ST_PointN(ring, 3));
BEGIN
    RETURN coalesce(1 - least(one, other) / nullif(greatest(one, other), 0), ST_Dimension(rectangle) % 2);
END $$;
