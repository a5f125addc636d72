"""Open-Meteo: the reanalysis, the prompt series, guidance and place names."""

CREDIT = "Weather data by Open-Meteo.com (https://open-meteo.com), CC BY 4.0"
TERMS = f"{CREDIT}. Its free tier is for non-commercial use only; with a paid plan, set open_meteo_key."
