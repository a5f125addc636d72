"""Sending each alert URL what is news to it. Only what was delivered counts as sent."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial

from tempcast.archive.situation import spell_before
from tempcast.archive.workspace import Workspace
from tempcast.core import clock
from tempcast.core.alert import Alert
from tempcast.core.clock import DAY, HOUR
from tempcast.core.errors import TempcastError
from tempcast.core.site import Site
from tempcast.core.situation import Situation
from tempcast.engine.alerting import due_alerts
from tempcast.reports.alerts import Message, digest, notice_alert, trouble_alert, weather_alert
from tempcast.reports.delivery.alerts import AlertUrl, alert_urls
from tempcast.reports.phrases import MOST_LISTED
from tempcast.results.run import RunLog
from tempcast.store import alerts, notices

_REMIND_AFTER = 20 * HOUR  # of trouble that goes on
_NOTICE_ENDS_AFTER = 2 * DAY * HOUR  # without being raised again
_MOST_MISSES = 3  # in a row, after which a URL is taken to be down for this run


@dataclass(frozen=True)
class Alerting:
    workspace: Workspace
    run: RunLog
    _misses: Counter[int] = field(default_factory=Counter)

    def check_urls(self) -> None:
        """A mistyped one should show now, not on the night of the first frost. That is too slow for `hourly`."""
        for url in self._urls if self.run.job == "daily" else ():
            self.run.attempt(None, "alert", url.service)

    def tell_of_weather(self, situations: Sequence[Situation]) -> None:
        """One message for each site and night or day; past ten sites, one digest."""
        db, unit, sent = self.workspace.db, self.workspace.settings.unit, set()
        for url in self._urls:
            due = [alert for each in situations for alert in self._due(each, url)]
            for batch in [due] if len(self.run.sites) > MOST_LISTED and due else [[alert] for alert in due]:
                site = batch[0].situation.site if len(batch) == 1 else None
                if self._deliver(site, url, digest(batch, unit) if batch[1:] else weather_alert(batch[0], unit)):
                    for alert in batch:
                        alerts.save(db, url.number, alert)
                        sent.add((alert.situation.site.id, alert.prospect.period.kind, alert.prospect.end))
        for site_id, *_ in sent:
            self.run.sites[site_id].alerts += 1

    def tell_of_notices(self) -> None:
        """Each once, for as long as it lasts."""
        db, now = self.workspace.db, clock.now()
        for url in self._urls:
            held = [notices.load(db, each.site, url.number).get(each.subject) for each in self.run.notices]
            news = [each for each, until in zip(self.run.notices, held, strict=True) if not until]
            delivered = news and self._deliver(None, url, notice_alert(news))
            for each, until in zip(self.run.notices, held, strict=True):
                # Renewed only now and then, so that a rerun with nothing new writes nothing.
                if until - now < 0.75 * _NOTICE_ENDS_AFTER if until else delivered:
                    notices.save(db, each.site, url.number, {each.subject: now + _NOTICE_ENDS_AFTER})

    def tell_of_troubles(self) -> None:
        db, troubles = self.workspace.db, {trouble.where: trouble for trouble in self.run.troubles}
        for url in self._urls:
            news = {where: troubles[where] for where in troubles if where not in notices.load(db, None, url.number)}
            if news and self._deliver(None, url, trouble_alert(list(news.values()), self.run.job)):
                notices.save(db, None, url.number, dict.fromkeys(news, clock.now() + _REMIND_AFTER))

    @property
    def _urls(self) -> list[AlertUrl]:
        return alert_urls(self.workspace.settings)

    def _due(self, situation: Situation, url: AlertUrl) -> list[Alert]:
        told = alerts.load(self.workspace.db, situation.site, url.number)
        due = partial(due_alerts, situation, told, partial(spell_before, self.workspace, situation))
        return self.run.attempt(situation.site, "alert", due) or []

    def _deliver(self, site: Site | None, url: AlertUrl, message: Message) -> bool:
        try:
            if self._misses[url.number] >= _MOST_MISSES:
                raise TempcastError(f"Alert URL {url.number} is down, so this alert waits for the next run.")
            url(message)
        except TempcastError as error:
            self._misses[url.number] += 1
            self.run.fail(site, "alert", error)
            return False
        self._misses[url.number] = 0
        return True
