CREATE OR REPLACE VIEW zoneclf.class_borders AS
WITH valid AS NOT MATERIALIZED (
    SELECT z.fid, z.dataset, z.region, z.final_class
    FROM zoneclf_store.classified_zone z JOIN zoneclf_store.plan p ON p.id = z.plan_id
    WHERE z.geom IS NOT NULL AND NOT z.overlay AND zoneclf_store.in_force(p.valid_from, p.valid_to, current_date)
)
SELECT z.dataset, z.region, z.final_class, other.final_class AS neighbour_class,
       -- Both directions of a border within one class add to the same row.
       sum(n.shared_length_m / CASE WHEN z.final_class IS NOT DISTINCT FROM other.final_class THEN 2 ELSE 1 END) AS length_m
FROM valid z
JOIN zoneclf.zone_neighbours n ON n.zone_fid = z.fid
JOIN valid other ON other.fid = n.neighbour_fid
GROUP BY z.dataset, z.region, z.final_class, other.final_class;

COMMENT ON VIEW zoneclf.class_borders IS
'The metres along which the base zones of a class in a region border those of another class, or each other, in the plans in force today.';
