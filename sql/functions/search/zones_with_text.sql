-- A dataset's zones that have one text, as an index look-up that the planner inlines into its caller.
CREATE OR REPLACE FUNCTION zoneclf_store.zones_with_text(dataset text, text_hash uuid, labelled_only boolean, except_fid bigint)
RETURNS SETOF bigint
LANGUAGE sql STABLE PARALLEL SAFE
BEGIN ATOMIC
    SELECT fid FROM zoneclf_store.zone z
    WHERE z.dataset = zones_with_text.dataset AND z.text_hash = zones_with_text.text_hash
      AND fid IS DISTINCT FROM except_fid
      AND (NOT labelled_only OR known_label IS NOT NULL);
END;
