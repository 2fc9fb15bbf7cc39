-- The label that models learn from: a review of the zone as it now reads, else the source's label.
-- A zone whose review is outdated has none, as the review overruled the source.
CREATE OR REPLACE FUNCTION zoneclf_store.training_label(reviewed text, review_outdated boolean, supplied text, map text)
RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN CASE WHEN NOT review_outdated THEN coalesce(reviewed, supplied, map) END;
