-- Whether a third point sees two others at 89 degrees or more, and so lies in the circle that has them as its diameter.
-- The one degree short of a right angle keeps rounding from deciding on the diagonals of a regular grid.
CREATE OR REPLACE FUNCTION zoneclf_store.lies_between(third geometry, a geometry, b geometry) RETURNS boolean
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN NOT (third = a OR third = b) AND cos(ST_Angle(
    zoneclf_store.in_metres(a, ST_Y(third)), zoneclf_store.in_metres(third, ST_Y(third)), zoneclf_store.in_metres(b, ST_Y(third))
)) <= cosd(89);
