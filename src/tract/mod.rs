pub mod airway;
