//! Keeps the lists of contacts in step with the bodies.

use alloc::string::String;

use super::State;
use crate::BodyId;
use crate::model::contact::Contact;

impl State {
    /// Drops the contacts of a body that is about to be removed, with an event for each touch.
    pub fn forget_contacts(&mut self, body: BodyId) {
        for ledger in [&mut self.contacts, &mut self.resting_contacts] {
            for pair in ledger.take_around(body).chunk_by(|a, b| a.bodies == b.bodies) {
                for id in pair[0].bodies {
                    if self.bodies[id].ground().is_some_and(|ground| ground.body == body) {
                        self.bodies[id].set_ground(None);
                    }
                }
                if pair.iter().any(|contact| contact.is_touching) {
                    self.header.raise_for_pair(
                        Contact::event(pair[0].bodies, false),
                        pair[0].bodies.map(|id| &self.bodies[id]),
                    );
                }
            }
        }
    }

    /// Readies the ledgers for a step.
    pub fn close_contact_gaps(&mut self) {
        self.contacts.close_gaps();
        self.resting_contacts.close_gaps();
    }

    /// Moves contacts between the two ledgers, so that the resting one holds just those whose
    /// bodies both sleep, and stays sealed.
    pub fn sort_contacts_by_rest(&mut self) {
        let is_awake = |contact: &Contact| contact.bodies.iter().any(|&id| self.bodies[id].rest.is_awake());
        self.resting_contacts.hand_over(&mut self.contacts, is_awake);
        self.contacts.hand_over(&mut self.resting_contacts, |contact| !is_awake(contact));
    }

    /// Checks that decoded contacts are between bodies that exist.
    pub fn check_contacts(&self) -> Result<(), String> {
        let mut bodies =
            self.contacts.iter().chain(self.resting_contacts.iter()).flat_map(|contact| contact.bodies);
        if bodies.all(|id| self.bodies.get(id).is_some()) {
            return Ok(());
        }
        Err("a contact is with a body that does not exist".into())
    }
}
