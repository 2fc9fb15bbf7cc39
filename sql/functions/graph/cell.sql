-- Names the square of a grid in which a box starts. One index search for the zones of a cell is quicker than one for each.
CREATE OR REPLACE FUNCTION zoneclf_store.cell(box box3d, size_degrees float8) RETURNS float8
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN floor(ST_XMin(box) / size_degrees) * 1e6 + floor(ST_YMin(box) / size_degrees);
