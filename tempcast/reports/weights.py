"""The words for a model's weights, in the terminal and on the page."""

MEANINGS = frozendict(
    t2m="temperature",
    d2m="dew point",
    sp="pressure",
    u10="west-east wind",
    v10="south-north wind",
    tp="precipitation",
    guidance_t2m="forecast temperature",
    guidance_d2m="forecast dew point",
    guidance_wind="forecast wind speed",
    guidance_cloud="forecast cloud",
    guidance_direction="forecast wind direction",
)
KINDS = frozendict(importance="forest importance", feature_attention="feature attention")
CAUTION = "Weights show where a network looked, not what caused the weather."
