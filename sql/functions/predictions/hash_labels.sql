-- A hash of which zones of a plan have which label for which wording; empty if none has a label. Outlines do not count.
CREATE OR REPLACE FUNCTION zoneclf_store.hash_labels(plan_id int) RETURNS text
LANGUAGE sql STABLE PARALLEL SAFE
RETURN (
    SELECT coalesce(bit_xor(hashtextextended(entry_key::text || known_label, fid))::text, '')
    FROM zoneclf_store.zone z WHERE z.plan_id = hash_labels.plan_id AND known_label IS NOT NULL
);
