CREATE OR REPLACE VIEW zoneclf.zone_changes AS
SELECT c.id AS fid, p.dataset, p.name AS plan, c.region, c.changed_at, c.old_symbol, c.new_symbol, c.old_class,
       coalesce(z.final_class, c.new_class) AS new_class, c.area_m2, c.geom, c.old_name, c.new_name, c.valid_from
FROM zoneclf_store.zone_change c
JOIN zoneclf_store.plan p ON p.id = c.plan_id
LEFT JOIN zoneclf_store.classified_zone z ON z.fid = c.new_fid
WHERE NOT c.reworded OR c.old_class <> coalesce(z.final_class, c.new_class);

COMMENT ON VIEW zoneclf.zone_changes IS
'Each piece of ground that an update of its plan rezoned. old_class is the class that it had then. '
'new_class follows reviews and models until the ground is rezoned again.';
