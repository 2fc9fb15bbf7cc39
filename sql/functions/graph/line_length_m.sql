-- A line's length, within 0.01%: on the local plane if the scale hardly changes along it, else on the ellipsoid.
CREATE OR REPLACE FUNCTION zoneclf_store.line_length_m(line geometry, south float8, north float8) RETURNS float8
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN CASE WHEN (north - south) * abs(tan(radians(north))) < 0.01
            THEN ST_Length(zoneclf_store.in_metres(line, (south + north) / 2))
            ELSE ST_Length(line::geography) END;
