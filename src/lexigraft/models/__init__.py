"""The Lightning modules and DataModules of skip-gram and Struct2Seq."""
