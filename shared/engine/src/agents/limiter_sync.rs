//! The limiter may lose its memory, so the table keeps a copy from which to rebuild it.

use std::sync::Arc;

use chrono::TimeDelta;
use crawler_domain::{AgentId, Meter, Time, UrgentUse, Usage, UserAgent};
use crawler_store::{Stored, Transaction};

use crate::{
    Context, Limiter, ServiceError,
    error::{Result, retrying, unless_conflict},
};

/// Saves the limiter's figures to the table, and rebuilds the limiter from the table.
#[derive(Clone)]
pub struct LimiterSync {
    context: Context,
    limiter: Arc<dyn Limiter>,
}

enum History {
    NoRequestEver,
    Saved,
}

impl LimiterSync {
    pub(crate) fn new(context: Context, limiter: Arc<dyn Limiter>) -> Self {
        Self { context, limiter }
    }

    /// Saves the limiter's figures, and corrects its idea of who may be lent.
    pub async fn save_usage(&self) -> Result<()> {
        let Context { store, settings, .. } = &self.context;
        let now = self.context.now();
        let meters = self.meters().await?;
        if let Some(mut usage) = store.get::<Usage>(&()).await? {
            usage.absorb(&meters, now);
            unless_conflict(store.save(&mut usage).await)?;
        }
        for agent in store.agents().stored().await? {
            let (until, health) = agent.availability();
            let barred_until = meters[agent.id.index()].barred_until;
            let lacks_a_bar = until > now && barred_until < until;
            let holds_a_lifted_block = barred_until > until.max(self.context.now() + settings.agent_recovery);
            if lacks_a_bar || holds_a_lifted_block {
                self.limiter.bar(agent.id, until, health).await?;
            }
        }
        Ok(())
    }

    pub(crate) async fn meters(&self) -> Result<Vec<Meter>> {
        if let Some(meters) = self.limiter.meters(self.context.now()).await? {
            return Ok(meters);
        }
        self.load().await?;
        let meters = self.limiter.meters(self.context.now()).await?;
        Ok(meters.ok_or_else(|| ServiceError::new("the limiter", "it lost its data as soon as it was loaded"))?)
    }

    pub(crate) async fn urgent_use(&self) -> Result<UrgentUse> {
        Ok(self.limiter.urgent_use(self.context.now()).await?)
    }

    /// Rebuilds the limiter from the table, without handing out an hour's allowance that may be spent already.
    pub(crate) async fn load(&self) -> Result<()> {
        let (usage, history) = self.usage_to_load().await?;
        let agents = self.context.store.agents().stored().await?;
        if agents.len() < AgentId::POOL_SIZE.into() {
            self.register_agents_other_than(&agents).await?;
        }
        let now = self.context.now();
        let (mut meters, not_before) = self.meters_to_assume(&usage, history, now);
        for agent in agents {
            let meter = &mut meters[agent.id.index()];
            let (until, health) = agent.availability();
            meter.barred_until = until;
            if until > usage.as_of {
                meter.health = health;
            }
        }
        Ok(self.limiter.load(&meters, not_before, now).await?)
    }

    async fn register_agents_other_than(&self, stored: &[UserAgent]) -> Result<()> {
        let mut transaction = Transaction::default();
        for id in AgentId::all().filter(|&id| stored.iter().all(|agent| agent.id != id)) {
            transaction.insert(UserAgent::register(id, self.context.now()));
        }
        unless_conflict(self.context.store.commit(transaction).await).map(drop)
    }

    /// The record is written before the first grant, so its absence proves that no request was ever sent.
    async fn usage_to_load(&self) -> Result<(Usage, History)> {
        retrying(|| async {
            if let Some(saved) = self.context.store.get::<Usage>(&()).await? {
                return Ok((saved.into_inner(), History::Saved));
            }
            let mut unused = Stored::new(Usage::unused(self.context.now()));
            self.context.store.save(&mut unused).await?;
            Ok((unused.into_inner(), History::NoRequestEver))
        })
        .await
    }

    /// The meters to load, and the time before which nothing may be granted.
    fn meters_to_assume(&self, usage: &Usage, history: History, now: Time) -> (Vec<Meter>, Time) {
        let limits = self.context.settings.limits;
        let unspent = || usage.agents.iter().map(|agent| Meter { used_in_hour: 0, ..agent.meter }).collect();
        match history {
            History::NoRequestEver => (unspent(), now),
            History::Saved if self.limiter.remembers_its_hour() => {
                (unspent(), now + limits.agent_gap().min(TimeDelta::seconds(1)))
            }
            History::Saved => {
                // Requests granted before the loss may still be on their way.
                let per_second = limits.agent_per_second.min(limits.pool_per_second);
                (usage.worst_case(per_second, now).collect(), now + limits.lease + limits.agent_gap())
            }
        }
    }
}
