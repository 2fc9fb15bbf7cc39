-- Where a segment R-S runs back along a longer one P-Q, as the boundaries of two neighbours do.
-- The result is the stretch of P-Q beside R-S, in metres from P, and how far outside P-Q the other lies at both ends of
-- that stretch (below zero: inside). Segments that run the same way, or over 30 degrees apart, give no row.
-- Read it from the inside out: the ends go into metres from P, and are then turned so that P-Q is the first axis.
CREATE OR REPLACE FUNCTION zoneclf_store.alongside(
    px float8, py float8, qx float8, qy float8, rx float8, ry float8, sx float8, sy float8
) RETURNS TABLE (segment_m float8, from_m float8, to_m float8, from_offset_m float8, to_offset_m float8)
LANGUAGE sql IMMUTABLE PARALLEL SAFE
BEGIN ATOMIC
    SELECT len, greatest(s_along, 0), least(r_along, len),
           s_out + (r_out - s_out) * (greatest(s_along, 0) - s_along) / (r_along - s_along),
           s_out + (r_out - s_out) * (least(r_along, len) - s_along) / (r_along - s_along)
    FROM (
        SELECT len, (x_r * x + y_r * y) / len AS r_along, (x_r * y - y_r * x) / len AS r_out,
                    (x_s * x + y_s * y) / len AS s_along, (x_s * y - y_s * x) / len AS s_out
        FROM (
            SELECT (qx - px) * east AS x, (qy - py) * north AS y,
                   sqrt((qx - px) * east * (qx - px) * east + (qy - py) * north * (qy - py) * north) AS len,
                   (rx - px) * east AS x_r, (ry - py) * north AS y_r, (sx - px) * east AS x_s, (sy - py) * north AS y_s
            FROM (
                SELECT zoneclf_store.metres_east((ry + sy) / 2) AS east, zoneclf_store.metres_north((ry + sy) / 2) AS north
                OFFSET 0
            ) scale OFFSET 0
        ) in_metres_from_p
        WHERE len > 0 OFFSET 0
    ) turned
    WHERE least(r_along, len) > greatest(s_along, 0) AND abs(r_out - s_out) < tand(30) * (r_along - s_along);
END;
