use plaudit_board::{Group, PARTITION};
use plaudit_keys::{GamePartitions, Name, Partition, schema};
use plaudit_store::List;

/// All groups, largest first.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Directory;

impl List for Directory {
    type Member = Group;
    type Owner = Group;

    const PAGE_SIZE: usize = 25;

    fn name(&self) -> Name {
        schema::GROUPS.name(&())
    }

    fn partitions(&self, _: GamePartitions) -> Vec<Partition> {
        vec![PARTITION]
    }
}
