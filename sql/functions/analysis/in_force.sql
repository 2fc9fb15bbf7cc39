-- Whether a plan is valid on a day. A missing date sets no limit, and the last day counts.
CREATE OR REPLACE FUNCTION zoneclf_store.in_force(valid_from date, valid_to date, on_day date) RETURNS boolean
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN (valid_from > on_day OR valid_to < on_day) IS NOT true;
