CREATE OR REPLACE VIEW zoneclf.zone_probabilities AS
SELECT z.fid, z.dataset, z.model_id, each.class, each.probability
FROM zoneclf_store.classified_zone z
JOIN zoneclf_store.model m ON m.id = z.model_id
CROSS JOIN unnest(m.classes, z.probabilities) AS each (class, probability);

COMMENT ON VIEW zoneclf.zone_probabilities IS 'The probability of each class in each zone''s current prediction.';
