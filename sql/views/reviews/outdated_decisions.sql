CREATE OR REPLACE VIEW zoneclf.outdated_decisions AS
SELECT r.dataset, r.plan, CASE WHEN r.whole_group THEN 'entry review' ELSE 'zone review' END AS kind, r.state,
       r.zone_id, r.symbol, r.text, r.label, r.overlay, r.reviewed_by AS source,
       r.fid AS zone_fid, z.symbol AS new_symbol, zoneclf_store.zone_text(z.map_text, z.supplied_text) AS new_text
FROM zoneclf.reviews r
LEFT JOIN zoneclf_store.zone z USING (fid)
WHERE r.state <> 'current'
UNION ALL
SELECT p.dataset, p.name, CASE WHEN r.label IS NULL THEN 'supplied text' ELSE 'supplied label' END,
       CASE WHEN z.fid IS NULL THEN 'vanished' ELSE 'outdated' END,
       r.zone_id, a.symbol, a.map_text, r.label, NULL, f.path || ' ' || r.place,
       z.fid, z.symbol, zoneclf_store.zone_text(z.map_text, z.supplied_text)
FROM zoneclf_store.plan p
JOIN zoneclf_store.supplied_file f ON f.plan_id = p.id
JOIN zoneclf_store.row_anchor a ON a.file_id = f.id
LEFT JOIN zoneclf_store.zone z ON z.fid = a.fid
CROSS JOIN LATERAL (SELECT * FROM zoneclf_store.supplied_row r WHERE (r.file_id, r.number) = (a.file_id, a.number) OFFSET 0) r
WHERE z.fid IS NULL OR NOT zoneclf_store.wording_holds(a.symbol, a.map_text, NULL, z);

COMMENT ON VIEW zoneclf.outdated_decisions IS
'The reviews and the supplied rows that apply to no zone at present, with the wording that they were given for and the one that '
'their ground has now. Each comes back if its wording does.';
