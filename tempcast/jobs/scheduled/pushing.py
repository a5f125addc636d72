"""Pushing each site's forecast to the MQTT broker and the webhook that the settings name."""

import logging
from functools import partial

from tempcast.core.errors import TempcastError
from tempcast.core.site import Site
from tempcast.reports.data.site_json import render_json
from tempcast.results.run import RunLog
from tempcast.settings import Settings
lazy from tempcast.reports.data import home_assistant
lazy from tempcast.reports.delivery import mqtt, webhook

log = logging.getLogger(__name__)


def push(settings: Settings, run: RunLog) -> None:
    situations = [each for each in run.situations if each.issued]
    if settings.mqtt_url:
        prefix = settings.mqtt_discovery_prefix
        messages = (message for each in situations for message in home_assistant.messages(each, prefix))
        run.attempt(None, "mqtt", partial(mqtt.publish, settings.mqtt_url, messages))
    if settings.webhook_url:
        run.attempt(None, "webhook", partial(webhook.post_all, settings.webhook_url, map(render_json, situations)))


def withdraw(settings: Settings, site: Site) -> None:
    """Remove the sensors of a site that was renamed or removed."""
    if settings.mqtt_url:
        try:
            mqtt.publish(settings.mqtt_url, home_assistant.withdrawals(site, settings.mqtt_discovery_prefix))
        except TempcastError as error:
            log.warning("%s Delete the device %s in Home Assistant yourself.", error, site.name)
