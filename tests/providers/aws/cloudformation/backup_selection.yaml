type: AWS::Backup::BackupSelection
names: {selection_tag: BackupSelection.ListOfTags}
