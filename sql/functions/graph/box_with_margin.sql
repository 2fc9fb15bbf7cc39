-- One of PostgreSQL's own boxes, grown on all sides. Its corner [0] is the upper right, and [1] the lower left.
CREATE OR REPLACE FUNCTION zoneclf_store.box_with_margin(box box, margin point) RETURNS box
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN box(box[0] + margin, box[1] - margin);
