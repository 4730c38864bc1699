//! Puts the local parts together.

use std::{
    fs::{self, File},
    path::Path,
    sync::Arc,
};

use crawler_domain::{DestinationKind, Usage};
use crawler_engine::{
    Admin, BadSetting, Checker, Checkout, Clock, Context, Deliverer, Environment, Feed, Fetcher, Janitor, JobRunner,
    Limiter, OrderWatch, Outlets, Queries, Relay, Scheduler, Settings, SystemClock, Vault, Webhook, Worker,
};
use crawler_marketplace::HttpTransport;
use crawler_store::{Reader, Store};
use secrecy::SecretString;
use tokio::sync::{Mutex, mpsc};
use tokio_util::sync::CancellationToken;

use crate::{
    LocalError, LocalLimiter, SqliteTable,
    archive::FolderArchive,
    background::Background,
    backup,
    error::AtPath,
    folder::{API_KEY, ARCHIVE, DATABASE, DataFolder, JOURNAL, RESTORED, TOKEN_KEY},
    outlets::LocalConnector,
    queue::ChannelQueue,
    sqlite::needs_migration,
    timers::Timers,
};

pub struct LocalSystem {
    context: Context,
    limiter: Arc<dyn Limiter>,
    checker: Arc<Checker>,
    outlets: Outlets,
    background: Background,
    api_key: SecretString,
    folder: DataFolder,
}

impl LocalSystem {
    /// Opens or creates the data folder. Nothing happens until [`Self::run`].
    pub async fn open(root: &Path, env: &Environment) -> Result<Self, LocalError> {
        let settings = Arc::new(Settings::read(env)?);
        if env.get("CRAWLER_EVENT_BUS").is_some() {
            return Err(
                BadSetting::new("CRAWLER_EVENT_BUS", "works only on AWS; set CRAWLER_WEBHOOK_URL instead").into()
            );
        }
        let webhook = Webhook::read(env, &settings)?;
        let chosen_key = env.api_key()?;
        let transport =
            HttpTransport::new(&settings.marketplace_url).map_err(|error| LocalError::Http(error.to_string()))?;

        let folder = DataFolder::open(root)?;
        let api_key = chosen_key.map_or_else(|| folder.key(API_KEY).map(SecretString::from), Ok)?;
        let vault = Vault::from_hex(&folder.key(TOKEN_KEY)?).ok_or_else(|| {
            LocalError::file(
                &folder.path(TOKEN_KEY),
                "it holds no key; put it back from a backup, or delete it to get a new one",
            )
        })?;
        let (table, store) = open_store(&folder).await?;
        let watch = table.watch.clone();

        let saved_usage = store.get::<Usage>(&()).await?;
        let mut limiter = LocalLimiter::with_journal(
            settings.limits,
            &folder.path(JOURNAL),
            saved_usage.as_deref(),
            SystemClock.now(),
        )?;
        let restored = folder.path(RESTORED);
        if restored.exists() {
            store.mark_restored(SystemClock.now()).await?;
            table.flush()?;
            limiter.assume_the_worst_since(saved_usage.map(|usage| usage.as_of), SystemClock.now()).at(&restored)?;
            fs::remove_file(&restored).at(&restored)?;
        }
        let limiter = Arc::new(limiter.reporting_to(watch.clone()));
        let timers = Arc::new(Timers::default());
        let archive = Arc::new(FolderArchive { root: folder.path(ARCHIVE), watch });
        let connector = Arc::new(LocalConnector { settings: settings.clone(), table: table.clone() });
        let default = webhook.map(|webhook| (DestinationKind::Webhook, connector.flushing(webhook)));
        let outlets = Outlets::new(default, connector, Some(vault.clone()));
        let (sender, messages) = mpsc::unbounded_channel();
        let context = Context::new(store, settings, Arc::new(SystemClock));
        let transport = Arc::new(transport);
        let fetcher = || Fetcher::new(context.clone(), transport.clone(), limiter.clone(), vault.clone());
        let relay = Relay {
            scheduler: Scheduler::new(context.clone(), limiter.clone(), Arc::new(ChannelQueue(sender)), timers.clone()),
            deliverer: Deliverer::new(
                context.clone(),
                outlets.clone(),
                queries(&context, limiter.clone(), &outlets, &table),
            ),
            jobs: JobRunner::new(context.clone()),
            janitor: Janitor::new(context.clone()),
            orders: OrderWatch::new(context.clone()),
        };
        relay.scheduler.leases.recover_all().await?;
        let worker = Arc::new(Worker::new(context.clone(), fetcher(), archive.clone()));
        let checker = Arc::new(Checker::new(context.clone(), fetcher(), archive.clone()));
        let lanes_in_a_batch = context.settings.limits.lanes_in_a_batch();
        let background = Background {
            relay,
            store: context.store.clone(),
            worker,
            lanes_in_a_batch,
            table,
            timers,
            archive,
            messages: Mutex::new(messages),
        };
        background.save_usage().await?;
        background.timers.add_active(&context.store.sellers().schedules().await?);
        Ok(Self { context, limiter, checker, outlets, background, api_key, folder })
    }

    /// Works until `stop`, then finishes or hands back what is in hand.
    pub async fn run(&self, stop: &CancellationToken) {
        self.background.run(stop).await;
    }

    pub fn admin(&self) -> Admin {
        Admin::new(self.context.clone(), self.limiter.clone(), self.outlets.clone())
    }

    pub fn checker(&self) -> Arc<Checker> {
        self.checker.clone()
    }

    pub fn checkout(&self) -> Checkout {
        Checkout::new(self.context.clone(), self.checker()).on_disk(self.background.table.clone())
    }

    pub fn feed(&self) -> Feed {
        Feed::new(self.context.clone()).on_disk(self.background.table.clone())
    }

    pub fn queries(&self) -> Queries {
        queries(&self.context, self.limiter.clone(), &self.outlets, &self.background.table)
    }

    pub fn reader(&self) -> Reader {
        self.context.store.reader()
    }

    pub fn api_key(&self) -> &SecretString {
        &self.api_key
    }

    /// A consistent copy of the data folder, as a tar file. It blocks.
    pub fn back_up(&self) -> Result<File, LocalError> {
        backup::back_up(&self.folder, &self.background.table)
    }
}

fn queries(context: &Context, limiter: Arc<dyn Limiter>, outlets: &Outlets, table: &Arc<SqliteTable>) -> Queries {
    Queries::new(context, limiter, outlets.default_kind()).on_disk(table.clone())
}

/// A folder that has been in use must still hold its data. Starting afresh would issue every version again, and the
/// shop would ignore them.
async fn open_store(folder: &DataFolder) -> Result<(Arc<SqliteTable>, Store), LocalError> {
    let path = folder.path(DATABASE);
    let lost = || {
        LocalError::file(&path, "it is missing or has been emptied; restore a backup, or start anew in another folder")
    };
    if folder.is_in_use() && !fs::metadata(&path).is_ok_and(|file| file.len() > 0) {
        return Err(lost());
    }
    // First, since a release that found the old format beside the new database would take that for an empty one.
    if needs_migration(&path)? {
        folder.mark_format()?;
    }
    let table = Arc::new(SqliteTable::open(&path)?);
    let store = Store::new(table.clone());
    if folder.is_in_use() && !store.is_marked().await? {
        return Err(lost());
    }
    store.check_format(SystemClock.now(), SystemClock.now()).await?;
    table.flush()?;
    folder.mark_format()?;
    Ok((table, store))
}
