-- How far the sketch of a piece of outline, which is the piece simplified, may lie from it: about a metre.
-- Sketches only rule out pieces that are far apart, so this figure changes the speed and never an edge.
CREATE OR REPLACE FUNCTION zoneclf_store.sketch_degrees() RETURNS float8
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN 1e-5;
