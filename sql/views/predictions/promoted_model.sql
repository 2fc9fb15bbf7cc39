-- The model that predicts each dataset.
CREATE OR REPLACE VIEW zoneclf_store.promoted_model AS
SELECT DISTINCT ON (dataset) dataset, model_id, id AS promotion_id
FROM zoneclf_store.promotion
ORDER BY dataset, id DESC;
