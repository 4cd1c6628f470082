//! [`Plans`]: the latest dry runs, kept so that `apply_plan` can commit exactly what one showed.

use std::collections::VecDeque;
use std::path::PathBuf;

use crate::base::format_size;
use crate::engine::{Kit, Plan, RunError, Status, StoredPlan};
use crate::run_log::plan_id;

const MOST_PLANS: usize = 16;
const MOST_BYTES: usize = 64 << 20;

/// Oldest first.
#[derive(Default)]
pub struct Plans(VecDeque<Kept>);

struct Kept {
    id: String,
    root: PathBuf,
    mode: Option<String>,
    plan: StoredPlan,
}

#[derive(Debug, thiserror::Error)]
pub enum PlanError {
    #[error(
        "the plan is not kept, since it is larger than {}; run the program again without dry_run, \
         and with expect_changes", format_size(MOST_BYTES as u64)
    )]
    TooLarge,
    #[error(
        "there is no plan `{0}`: it was applied, or dropped for newer ones, or made before the \
         server started; make the dry run again"
    )]
    Unknown(String),
    #[error("the plan was made in {}, which the host has left; make the dry run again", .0.display())]
    Elsewhere(PathBuf),
    #[error("the plan was made in the mode `{0}`, and the mode is `{1}`; make the dry run again")]
    OtherMode(String, String),
}

impl From<PlanError> for RunError {
    fn from(error: PlanError) -> Self {
        let status = match error {
            PlanError::TooLarge => Status::Limit,
            PlanError::Unknown(_) => Status::Usage,
            PlanError::Elsewhere(_) => Status::Conflict,
            PlanError::OtherMode(..) => Status::Denied,
        };
        Self::new(status, error.to_string())
    }
}

impl Plans {
    /// Gives the plan's id.
    pub fn keep(&mut self, plan: &Plan, kit: &Kit) -> Result<String, PlanError> {
        let (plan, root) = (plan.stored(), kit.root());
        let room = MOST_BYTES.checked_sub(plan.bytes());
        let room = room.ok_or(PlanError::TooLarge)?;
        let id = plan_id(root, plan.json.as_bytes());
        self.forget(&id);
        while self.0.len() >= MOST_PLANS
            || self.0.iter().map(|kept| kept.plan.bytes()).sum::<usize>() > room
        {
            self.0.pop_front();
        }
        self.0.push_back(Kept {
            id: id.clone(),
            root: root.to_owned(),
            mode: kit.mode().map(Into::into),
            plan,
        });
        Ok(id)
    }

    /// The plan, checked against what the kit allows now.
    pub fn open(&self, id: &str, kit: &Kit) -> Result<Plan, RunError> {
        match self.0.iter().find(|kept| kept.id == id) {
            None => Err(PlanError::Unknown(id.to_owned()).into()),
            Some(kept) if kept.root != kit.root() => {
                Err(PlanError::Elsewhere(kept.root.clone()).into())
            }
            // A plan does not say which tools made it, so the scopes alone would let too much through.
            Some(kept) if kept.mode.as_deref() != kit.mode() => {
                let [then, now] = [kept.mode.as_deref(), kit.mode()].map(Option::unwrap_or_default);
                Err(PlanError::OtherMode(then.into(), now.into()).into())
            }
            Some(kept) => kept.plan.open(kit),
        }
    }

    pub fn forget(&mut self, id: &str) {
        self.0.retain(|kept| kept.id != id);
    }
}
