-- Before zones get other words for what their file has said all along, passes those on to the reviews that apply to them.
CREATE OR REPLACE FUNCTION zoneclf_store.reword_reviews(fids bigint[], symbols text[], names text[], map_texts text[]) RETURNS void
LANGUAGE sql SECURITY DEFINER SET search_path FROM CURRENT
AS $$
    UPDATE review r
    SET (symbol, name, map_text, supplied_text) = (new.symbol, new.name, new.map_text, z.supplied_text),
        text_hash = md5(zoneclf_store.zone_text(new.map_text, z.supplied_text))::uuid
    FROM unnest(fids, symbols, names, map_texts) AS new (fid, symbol, name, map_text) JOIN zone z USING (fid)
    WHERE r.fid = z.fid AND coalesce(r.entry_key = z.entry_key, zoneclf_store.review_holds(r, z));
$$;
