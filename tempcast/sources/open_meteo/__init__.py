"""Open-Meteo: the client that its history and guidance share, and its place search."""

CREDIT = "Weather data by Open-Meteo.com (https://open-meteo.com), CC BY 4.0"
TERMS = f"{CREDIT}. Its free tier is for non-commercial use only; with a paid plan, set open_meteo_key."
