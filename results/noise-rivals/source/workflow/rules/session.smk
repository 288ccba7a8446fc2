# What `priorbench run` does around a run, as far as it can be done from within Snakemake.
from priorbench.study.run.cluster import check_shared_files
from priorbench.study.run.folder import check_folder
from priorbench.study.run.session import Session

if RESOLVED not in config:
    try:
        settings = workflow.storage_settings
        check_shared_files(settings.shared_fs_usage, settings.default_storage_provider)
        check_folder(folder_on_disk(), [*STUDY.outputs, *STUDY.own_files])
    except InputError as error:
        raise WorkflowError(str(error)) from None

if RESOLVED not in config and not IS_MODULE:
    SESSION = Session(STUDY)

    onstart:
        SESSION.on_start()

    onsuccess:
        SESSION.on_success()
