//! Turns outbox entries into one message: an event as it is, or as many lines as a chat takes.

use crawler_contract::Event;
use crawler_domain::{Destination, DestinationKind, ProductOutbox};
use crawler_store::Reader;
use tokio::sync::{Mutex, MutexGuard};

use super::chat;
use crate::{ChatMessage, Message, error::Result, lost_events::Loss, present};

const LARGE_BYTES: usize = 256 * 1024;

/// Many events with descriptions of a megabyte would not fit in a 128 MB function. An event's size is known only once it
/// is loaded, so they load one at a time, and large ones go out one at a time.
#[derive(Default)]
pub(super) struct Packer {
    loading: Mutex<()>,
    sending_large: Mutex<()>,
}

#[derive(Default)]
pub(super) struct Parcel<'a> {
    event: Option<Event>,
    chat: ChatMessage,
    /// One for each of the first entries, which are those that it has taken: why that one's event cannot be sent, if so.
    pub(super) losses: Vec<Option<Loss>>,
    _turn_to_be_large: Option<MutexGuard<'a, ()>>,
}

impl Parcel<'_> {
    /// Nothing, if every event was lost.
    pub(super) fn message(&self) -> Option<Message<'_>> {
        self.event.as_ref().map(Message::Event).or((!self.chat.text.is_empty()).then_some(Message::Chat(&self.chat)))
    }
}

impl Packer {
    pub(super) async fn pack(
        &self,
        store: &Reader,
        destination: &Destination,
        entries: &[&ProductOutbox],
    ) -> Result<Parcel<'_>> {
        let mut parcel = Parcel::default();
        for entry in entries {
            let event = match present::event_of(store, entry).await? {
                Ok(event) => event,
                Err(loss) => {
                    parcel.losses.push(Some(loss));
                    continue;
                }
            };
            if destination.target.kind() == DestinationKind::Slack {
                if !parcel.chat.add_line(&chat::of_event(&present::without_descriptions(&event), destination.language))
                {
                    break;
                }
                parcel.losses.push(None);
                continue;
            }
            let loading = self.loading.lock().await;
            let mut shown = present::event(store, &event).await?;
            let mut turn = None;
            if shown.as_ref().map_or(0, text_bytes) > LARGE_BYTES {
                drop((shown, loading));
                turn = Some(self.sending_large.lock().await);
                shown = present::event(store, &event).await?;
            }
            parcel.losses.push(shown.as_ref().err().cloned());
            return Ok(Parcel { event: shown.ok(), _turn_to_be_large: turn, ..parcel });
        }
        Ok(parcel)
    }
}

/// The size of its descriptions, old and new, which are all that can make it large.
fn text_bytes(event: &Event) -> usize {
    let sides = event.data.changes.iter().flat_map(|change| [change.from.as_str(), change.to.as_str()]);
    sides.chain([event.data.product.description.as_deref()]).flatten().map(str::len).sum()
}
